"""Tables and transactions: the only state the service has, on SQLite or Postgres."""
