//! A repository record of 50 members, as a code host's API might return it.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct User {
    id: u64,
    login: String,
    url: String,
}

/// Declares the record with these strings, counts and flags, so that the list is written once.
macro_rules! repository {
    ($($text:ident)*; $($count:ident)*; $($flag:ident)*) => {
        #[derive(Clone, Serialize)]
        pub struct Repository {
            $($text: String,)*
            $($count: u64,)*
            $($flag: bool,)*
            owner: User,
            topics: Vec<String>,
        }

        impl Repository {
            pub fn new(n: u64) -> Self {
                Self {
                    $($text: format!("{} of project {n}", stringify!($text)),)*
                    $($count: n * 37 + stringify!($count).len() as u64,)*
                    $($flag: (n + stringify!($flag).len() as u64).is_multiple_of(2),)*
                    owner: User { id: n, login: format!("user{n}"), url: format!("/users/{n}") },
                    topics: vec!["json".into(), "tools".into()],
                }
            }
        }
    };
}

repository! {
    name full_name description homepage language license visibility default_branch created_at
    updated_at pushed_at html_url clone_url issues_url pulls_url releases_url commits_url tags_url
    branches_url labels_url hooks_url events_url archive_url contents_url;
    id size stars watchers forks open_issues open_pulls releases commits contributors subscribers
    downloads;
    private fork archived disabled is_template has_issues has_wiki has_pages has_projects
    has_discussions allow_forking allow_squash
}

#[derive(Serialize)]
pub struct Page {
    pub total: u64,
    pub items: Vec<Repository>,
}

/// `flatten` makes serde write every member as a map entry.
#[derive(Serialize)]
pub struct Flattened {
    #[serde(flatten)]
    pub repository: Repository,
}

pub fn repositories(count: u64) -> Vec<Repository> {
    (0..count).map(Repository::new).collect()
}

/// The same members as a map, whose keys are not known when compiling.
pub fn as_map(repository: &Repository) -> BTreeMap<String, serde_json::Value> {
    let value = serde_json::to_value(repository).expect("a repository is JSON");
    serde_json::from_value(value).expect("a repository is an object")
}

macro_rules! numbered {
    ($($field:ident)*) => {
        /// Keys of one length and one prefix, which are the hardest to tell apart.
        #[derive(Clone, Serialize)]
        pub struct Numbered {
            $($field: u32,)*
        }

        pub const NUMBERED: Numbered = Numbered { $($field: 4096,)* };
    };
}

numbered! {
    field_00 field_01 field_02 field_03 field_04 field_05 field_06 field_07 field_08 field_09
    field_10 field_11 field_12 field_13 field_14 field_15 field_16 field_17 field_18 field_19
    field_20 field_21 field_22 field_23 field_24 field_25 field_26 field_27 field_28 field_29
    field_30 field_31 field_32 field_33 field_34 field_35 field_36 field_37 field_38 field_39
    field_40 field_41 field_42 field_43 field_44 field_45 field_46 field_47 field_48 field_49
}
