"""What the agent does only inside a Kubernetes pod."""
