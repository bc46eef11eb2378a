"""One package per coding client, behind protocols that the rest of the cockpit uses."""
