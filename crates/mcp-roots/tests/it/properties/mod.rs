#[cfg(unix)]
mod trees;
mod uris;
