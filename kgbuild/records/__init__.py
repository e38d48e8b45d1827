"""Plain records that pass between stages, connectors and the facade."""
