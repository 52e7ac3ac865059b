//! One search through every copy of a result, so that one report covers them all.

use serde_json::Value;

use super::{
    embedded::{each_run, is_blank},
    layout::{Keys, Layout, keys},
    outcome::{self, Outcome, STRUCTURED_IS_WHOLE, TEXT_IS_WHOLE},
    text::TextCopy,
};
use crate::{
    json::Output,
    report::Report,
    rules::{self, Context, Document, KeyFilter, Plan, Reach, Search},
    selection::Selection,
    shape::Shape,
    value::apply,
};

/// A tool's result. At most one of `tree` and `structured` is set.
pub(super) struct Copies<'a> {
    tree: Option<&'a mut Value>,
    structured: Option<TextCopy<'a>>,
    /// The text blocks that repeat `structured`, and so need no pruning of their own.
    repeats: Vec<TextCopy<'a>>,
    blocks: Vec<TextCopy<'a>>,
    blocks_are_rows: bool,
    /// The key of a wrapper that only the text has.
    structured_outer_key: Option<String>,
    /// The key of a wrapper that only the structured content has.
    blocks_outer_key: Option<String>,
    filter: KeyFilter,
}

/// What became of one text.
#[derive(Default)]
struct PrunedText {
    /// `None` if it stays as it is.
    text: Option<String>,
    has_json: bool,
    has_match: bool,
    /// It has an object with none of the names, which is left whole.
    has_whole_object: bool,
}

impl<'a> Copies<'a> {
    pub(super) fn new(
        mut blocks: Vec<TextCopy<'a>>,
        structured: Option<Result<TextCopy<'a>, &'a mut Value>>,
        filter: KeyFilter,
    ) -> Self {
        let (structured, tree) = match structured {
            Some(Ok(text)) => (Some(text), None),
            Some(Err(tree)) => (None, Some(tree)),
            None => (None, None),
        };
        let repeated = structured.as_ref().map(TextCopy::text);
        let repeats = blocks.extract_if(.., |block| Some(block.text()) == repeated);
        Self {
            tree,
            repeats: repeats.collect(),
            blocks_outer_key: structured.as_ref().and_then(|it| it.key.clone()),
            structured,
            blocks,
            blocks_are_rows: false,
            structured_outer_key: None,
            filter,
        }
    }

    pub(super) fn prune(mut self, selection: &Selection, shape: Shape) -> Outcome {
        let paths = selection.paths_in(shape, &|visit| self.each_document(visit));
        if paths.ends().is_empty() {
            return Outcome::Pruned(Report::default());
        }
        self.compare_layouts(shape);

        let mut search = Search::new(&paths, shape);
        let context = self.structured_context();
        let mut structured = PrunedText::default();
        let mut tree_plan = None;
        if let Some(tree) = self
            .tree
            .as_deref()
            .filter(|it| it.is_object() || it.is_array())
        {
            let plan = Plan::new(&mut search, context.document(tree));
            structured.has_json = true;
            structured.has_match = search.best_reach() >= Reach::Open;
            tree_plan = Some(plan).filter(|_| structured.has_match);
        } else if let Some(copy) = &self.structured {
            structured = self.prune_text(copy.text(), context, &mut search, &mut None);
        }
        let blocks = match self.blocks_are_rows && !structured.has_match {
            true => Vec::new(),
            false => self.prune_blocks(&mut search),
        };
        if !structured.has_json && !blocks.iter().any(|block| block.has_json) {
            return self.without_json();
        }

        let mut report = rules::report(&search, &|visit| self.each_document(visit));
        let is_applied = !report.nothing_matched();
        if is_applied {
            report.whole_copy = self.whole_copy(&structured, &blocks);
        }
        if report != Report::default() && self.is_empty() {
            report = outcome::for_empty_result(report);
        }
        if is_applied {
            if let Some((tree, plan)) = self.tree.take().zip(tree_plan) {
                apply(&plan, plan.top(), tree);
            }
            self.replace(structured, blocks);
        }
        match report.nothing_matched() {
            true => Outcome::NothingMatched(report),
            false => Outcome::Pruned(report),
        }
    }

    /// Some SDKs send an empty result as no blocks at all, or as a null.
    fn without_json(&self) -> Outcome {
        let is_empty = match (&self.tree, &self.structured) {
            (Some(tree), _) => tree.is_null(),
            (_, Some(json)) => json.text().trim_ascii() == "null",
            (None, None) => self.blocks.is_empty(),
        };
        match is_empty {
            true => Outcome::Pruned(Report::default()),
            false => Outcome::NotJson,
        }
    }

    fn compare_layouts(&mut self, shape: Shape) {
        let is_wrapped_string = self.blocks_outer_key.is_some();
        if self.tree.is_none() && self.structured.is_none() || is_wrapped_string {
            return;
        }
        let (mut structured, mut text) = (Layout::default(), Layout::default());
        let mut has_json = false;
        self.each_in_blocks(&mut |document| {
            has_json = true;
            text.add(document.node);
        });
        if !has_json {
            return;
        }
        self.each_in_structured(&mut |document| structured.add(document.node));
        self.blocks_are_rows = structured.has_as_rows(&text);
        if shape != Shape::Auto {
            return;
        }
        if self.blocks_are_rows {
            self.blocks_outer_key = structured.wrapper().map(str::to_owned);
        } else {
            self.blocks_outer_key = structured.wrapper_around(&text).map(str::to_owned);
            self.structured_outer_key = text.wrapper_around(&structured).map(str::to_owned);
        }
    }

    fn structured_context(&self) -> Context<'_> {
        let own_key = self.structured.as_ref().and_then(|it| it.key.as_deref());
        Context {
            outer_key: own_key.or(self.structured_outer_key.as_deref()),
            ..Context::default()
        }
    }

    fn block_context<'s>(&'s self, block: &'s TextCopy<'_>) -> Context<'s> {
        Context {
            outer_key: block.key.as_deref().or(self.blocks_outer_key.as_deref()),
            is_row: self.blocks_are_rows,
            ..Context::default()
        }
    }

    fn each_document(&self, visit: &mut dyn FnMut(Document<'_>)) {
        self.each_in_structured(visit);
        self.each_in_blocks(visit);
    }

    fn each_in_structured(&self, visit: &mut dyn FnMut(Document<'_>)) {
        if let Some(tree) = self.tree.as_deref() {
            visit(self.structured_context().document(tree));
        } else if let Some(copy) = &self.structured {
            self.each_in(copy, self.structured_context(), visit);
        }
    }

    fn each_in_blocks(&self, visit: &mut dyn FnMut(Document<'_>)) {
        for block in &self.blocks {
            self.each_in(block, self.block_context(block), visit);
        }
    }

    fn each_in(
        &self,
        copy: &TextCopy<'_>,
        context: Context<'_>,
        visit: &mut dyn FnMut(Document<'_>),
    ) {
        each_run(copy.text(), self.filter, &mut |_, run| {
            run.each_document(&mut |node| visit(context.document(node)));
        });
    }

    fn is_empty(&self) -> bool {
        let mut is_empty = true;
        self.each_document(&mut |it| is_empty = is_empty && outcome::is_empty_result(it.node));
        is_empty
    }

    fn prune_blocks(&self, search: &mut Search<'_>) -> Vec<PrunedText> {
        let mut record_keys = None;
        let mut prune = |block: &TextCopy<'_>, record_keys: &mut Option<Keys>| {
            self.prune_text(block.text(), self.block_context(block), search, record_keys)
        };
        let blocks = self.blocks.iter();
        let mut pruned: Vec<_> = blocks.map(|it| prune(it, &mut record_keys)).collect();
        // An object that came before the first record may be one too.
        if record_keys.is_some() {
            for (block, pruned) in self.blocks.iter().zip(&mut pruned) {
                if pruned.has_whole_object {
                    pruned.text = None;
                    *pruned = prune(block, &mut record_keys);
                }
            }
        }
        pruned
    }

    /// Prunes the JSON in `text` where it stands. JSON with none of the names stays as it is,
    /// unless it is a row, or shares one of the `record_keys` with the first record that had a name.
    fn prune_text(
        &self,
        text: &str,
        context: Context<'_>,
        search: &mut Search<'_>,
        record_keys: &mut Option<Keys>,
    ) -> PrunedText {
        let mut pruned = PrunedText::default();
        let (mut output, mut copied, mut is_changed) = (Output::for_input(text.len()), 0, false);
        each_run(text, self.filter, &mut |range, run| {
            let mut context = context;
            if let Some(keys) = record_keys {
                run.each_document(&mut |node| {
                    context.is_among_records |= node.any_child(&mut |key, _| keys.contains(key));
                });
            }
            let is_all_json =
                copied == 0 && is_blank(&text[..range.start]) && is_blank(&text[range.end..]);
            if !is_all_json {
                output.extend(&text.as_bytes()[copied..range.start]);
            }
            let start = output.len();
            let summary = run.prune(search, context, &mut output);
            let applies = summary.has_match || context.is_row || context.is_among_records;
            pruned.has_json = true;
            pruned.has_match |= summary.has_match;
            pruned.has_whole_object |= summary.has_unmatched_object && !applies;
            let has_more_json = !is_all_json || self.blocks.len() > 1;
            if summary.has_record && has_more_json && record_keys.is_none() {
                run.each_document(&mut |node| _ = record_keys.get_or_insert_with(|| keys(node)));
            }
            if applies && summary.is_pruned {
                let is_one_document = is_all_json && summary.documents == 1;
                copied = if is_one_document {
                    text.len()
                } else {
                    range.end
                };
                is_changed = true;
            } else {
                output.truncate(start);
                copied = range.start;
            }
        });
        if is_changed {
            output.extend(&text.as_bytes()[copied..]);
            let mut bytes = output.into_bytes();
            bytes.shrink_to_fit();
            pruned.text = String::from_utf8(bytes).ok();
        }
        pruned
    }

    /// What to say if one copy is pruned and the other is not.
    fn whole_copy(&self, structured: &PrunedText, blocks: &[PrunedText]) -> Option<&'static str> {
        let has_text = self.blocks.iter().any(|block| !is_blank(block.text()));
        let text_matches = blocks.iter().any(|block| block.has_match);
        if structured.has_match {
            let is_whole = has_text && !text_matches && self.repeats.is_empty();
            (is_whole && self.structured_can_shrink()).then_some(TEXT_IS_WHOLE)
        } else {
            (structured.has_json && text_matches).then_some(STRUCTURED_IS_WHOLE)
        }
    }

    /// False for a lone value in a wrapper, such as `{"result":7}`.
    fn structured_can_shrink(&self) -> bool {
        let (mut members, mut can_shrink) = (0, false);
        self.each_in_structured(&mut |document| {
            can_shrink |= document.node.any_child(&mut |_, value| {
                members += 1;
                members > 1 || value.holds_object()
            });
        });
        can_shrink
    }

    fn replace(self, structured: PrunedText, blocks: Vec<PrunedText>) {
        if let Some((copy, text)) = self.structured.zip(structured.text) {
            for repeat in self.repeats {
                repeat.replace(text.clone());
            }
            copy.replace(text);
        }
        for (block, pruned) in self.blocks.into_iter().zip(blocks) {
            if let Some(text) = pruned.text {
                block.replace(text);
            }
        }
    }
}
