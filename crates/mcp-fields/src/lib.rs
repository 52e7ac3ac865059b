//! Return only the fields a caller asked for.
