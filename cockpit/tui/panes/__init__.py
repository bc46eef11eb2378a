"""The panes of the dashboard. Each owns its keys, its worker and its drawing."""
