"""What programs and manifests rely on: read from today's code, and checked against a release."""
