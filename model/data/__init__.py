"""What is known of a user's data: its kind, its scale, its copies, and how well it is predicted."""
