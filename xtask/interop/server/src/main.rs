//! A server for outside clients.

fn main() {}
