//! Connect the servers of a registry as one toolbox.
