"""A throwaway project with moving sessions."""
