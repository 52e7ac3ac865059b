//! Asking about a member before paying for it.

use crate::{
    Selection,
    rules::{Paths, Places},
};

impl Selection {
    /// Whether a record keeps any of the member at this dotted path.
    ///
    /// Ask before a query or other costly work whose answer nobody may want.
    ///
    /// ```
    /// let fields: mcp_fields::Selection = "id,author.name,labels".parse()?;
    /// assert!(fields.wants("author") && fields.wants("labels.color"));
    /// assert!(!fields.wants("comments") && !fields.wants("author.avatar"));
    /// # Ok::<(), mcp_fields::Error>(())
    /// ```
    pub fn wants(&self, path: &str) -> bool {
        self.reaches(path.split('.'))
    }

    /// Like [`Self::wants`] for a member of the rows in the root's member `list`.
    ///
    /// Under [`Shape::Auto`](crate::Shape::Auto), a caller may name the list or leave it out.
    ///
    /// ```
    /// for fields in ["body", "total,items.body", "items"] {
    ///     assert!(fields.parse::<mcp_fields::Selection>()?.wants_in_rows("items", "body"));
    /// }
    /// # Ok::<(), mcp_fields::Error>(())
    /// ```
    pub fn wants_in_rows(&self, list: &str, path: &str) -> bool {
        self.wants(path) || self.reaches([list].into_iter().chain(path.split('.')))
    }

    fn reaches<'k>(&self, keys: impl Iterator<Item = &'k str>) -> bool {
        let mut at = Places::at(Paths::ROOT);
        for key in keys {
            at = self.paths().next(&at, key, || true);
            if self.paths().ends_at(&at) {
                return true;
            }
        }
        self.is_all() || !at.is_empty()
    }
}
