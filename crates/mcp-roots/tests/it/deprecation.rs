use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use mcp_roots::{Root, note_protocol_use};
use tracing::{Event, Metadata, Subscriber, span};

use crate::site::Site;

struct EventCount(Arc<AtomicUsize>);

impl Subscriber for EventCount {
    fn event(&self, _: &Event<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

// The notice is once per process, so no other test may trigger it.
#[test]
fn only_the_first_non_empty_list_on_the_protocol_logs_a_notice() {
    let events = Arc::new(AtomicUsize::new(0));
    tracing::subscriber::with_default(EventCount(events.clone()), || {
        Root::new("file:///a").unwrap();
        Site::new().roots.to_roots();
        note_protocol_use(0);
        assert_eq!(events.load(Ordering::Relaxed), 0);
        note_protocol_use(1);
        note_protocol_use(2);
        assert_eq!(events.load(Ordering::Relaxed), 1);
    });
}
