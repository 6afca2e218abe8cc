"""What the code round an access says of its purpose."""
