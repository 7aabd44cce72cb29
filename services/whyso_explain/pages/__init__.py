"""What people see: the widget for a site's visitors, and the console for its owner."""
