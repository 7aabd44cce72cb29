"""The shapes of requests and answers. Every other part of the service may import them."""
