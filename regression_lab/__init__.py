"""The app around `regression_core`. docs/architecture.md explains its layers."""
