"""What the two HTTP services share: credentials, errors, health and the OpenAPI document."""
