"""From the bytes of a packet capture to connections and DNS lookups."""
