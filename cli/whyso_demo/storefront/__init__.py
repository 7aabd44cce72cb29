"""The demo's storefront: a small shop on the widget and the public HTTP API. Only `whyso demo` serves it."""
