"""Many rigs on one service: what the fault run and the load benchmark are made of."""
