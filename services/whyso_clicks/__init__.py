"""The click service: keeps the catalogue, trails, stop lists, learned links and stored runs."""
