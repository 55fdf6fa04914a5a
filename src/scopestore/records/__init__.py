"""The records that a store holds, as frozen classes, and their JSON form."""
