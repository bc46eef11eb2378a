"""What people and agents write down: carry items, decisions and messages."""
