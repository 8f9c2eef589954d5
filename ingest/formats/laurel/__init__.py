"""laurel's JSON, whose events mean what auditd's do."""
