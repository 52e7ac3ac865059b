use std::sync::Once;

/// Call when `count` roots are sent or received over the protocol.
///
/// The first call with a non-empty list logs, as a `tracing` warning, that protocol roots are
/// deprecated. Later calls in the process are silent. Roots from configuration need no call.
///
/// ```
/// let listed = [mcp_roots::Root::new("file:///projects/atlas")?];
/// mcp_roots::note_protocol_use(listed.len());
/// # Ok::<(), mcp_roots::Error>(())
/// ```
pub fn note_protocol_use(count: usize) {
    static NOTICE: Once = Once::new();
    if count > 0 {
        NOTICE.call_once(|| {
            tracing::warn!(
                "MCP roots are deprecated as of protocol 2026-07-28 (SEP-2577) and may be removed \
                 from 2027-07-28; give the server its folders through configuration instead"
            );
        });
    }
}
