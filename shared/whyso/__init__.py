"""What the services share: events, domains, settings, the graph, cases, the stores and the log."""
