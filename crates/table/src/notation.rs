//! The conventions that a column was written in.

use serde::{Deserialize, Serialize};

/// How a file wrote a column. A fit keeps it, so that new rows are not read in another way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notation {
    /// Whether `1,234` is near one rather than a thousand, if that is known.
    pub decimal_comma: Option<bool>,
    /// Whether `01/02/2024` is in January rather than February, if that is known.
    pub month_first: Option<bool>,
    /// A currency sign, `%`, or `:` for times of day.
    pub unit: Option<char>,
    /// The time zone of its dates, such as `Asia/Tokyo` or `+09:00`, if they had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// Whether labels are taken as written, so that `1.10` is not `1.1`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub verbatim: bool,
}

/// The form in which a model carries it to a fit.
impl From<Notation> for serde_json::Value {
    fn from(notation: Notation) -> Self {
        serde_json::json!(notation)
    }
}
