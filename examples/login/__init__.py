"""A web application with a password as its first factor, and voice as its second."""
