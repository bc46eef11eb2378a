"""Ways of working that outlive a session: prose, skills, checklists, checks and examples."""
