"""HTTP over the use cases: keys, bodies, errors, logs, metrics and the OpenAPI document."""
