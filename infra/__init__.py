"""What deploys the stack, and what runs and checks it without an AWS account."""
