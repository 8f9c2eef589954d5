"""Write: Neo4j alone. The client, the schema, the loader, the gate and the managed server."""
