//! An HTML page that needs no other file. Every text passes through [`escape`].

use crate::words::Words;
use arboleda_diagnostics::{Passage, TextTable};
use arboleda_plots::Figure;
use std::fmt::Display;

const STYLE: &str = include_str!("style.css");
/// Nothing may be loaded or run, whatever a name holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// A part of the page, or why the fit cannot give it. The page then says so, and the rest stands.
pub type Part<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) struct Page {
    title: String,
    sections: Vec<&'static str>,
    body: String,
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Escapes a text in which backquotes enclose names and options.
fn marked(text: &str) -> String {
    let mark = |(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part };
    text.split('`').map(escape).enumerate().map(mark).collect()
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self { title: escape(title), sections: Vec::new(), body: String::new() }
    }

    fn element(&mut self, tag: &str, attributes: &str, text: &str) {
        self.body += &format!("<{tag}{attributes}>{}</{tag}>\n", escape(text));
    }

    pub fn section(&mut self, title: &'static str) {
        self.element("h2", &format!(r#" id="section-{}""#, self.sections.len()), title);
        self.sections.push(title);
    }

    pub fn heading(&mut self, title: &str) {
        self.element("h3", "", title);
    }

    pub fn paragraph(&mut self, text: &str) {
        self.element("p", "", text);
    }

    pub fn preformatted(&mut self, text: &str) {
        self.element("pre", "", text);
    }

    /// Small print.
    pub fn notice(&mut self, text: &str) {
        self.element("p", r#" class="notice""#, text);
    }

    /// The outcome of a check, in a box.
    pub fn passages(&mut self, is_good: bool, passages: &[Passage], words: &Words) {
        self.finding(is_good, |page| {
            for passage in passages {
                page.paragraph(passage.lead);
                page.items(passage.items.iter().map(|item| marked(&words.sentence(item))));
            }
        });
    }

    pub fn list(&mut self, items: impl Iterator<Item = String>) {
        self.items(items.map(|item| escape(&item)));
    }

    fn items(&mut self, html: impl Iterator<Item = String>) {
        let items: String = html.map(|item| format!("<li>{item}</li>\n")).collect();
        if !items.is_empty() {
            self.body += &format!("<ul>\n{items}</ul>\n");
        }
    }

    /// A box that stands out.
    pub fn finding(&mut self, is_good: bool, write: impl FnOnce(&mut Self)) {
        self.body += if is_good { "<div class=\"good\">\n" } else { "<div class=\"doubt\">\n" };
        write(self);
        self.body += "</div>\n";
    }

    pub fn table(&mut self, table: &TextTable) {
        self.body += "<div class=\"wide\"><table>\n";
        let rows = table.rows.iter().map(|row| ("td", row));
        for (tag, cells) in std::iter::once(("th", &table.header)).chain(rows) {
            self.body += "<tr>";
            cells.iter().for_each(|cell| self.element(tag, "", cell));
            self.body += "</tr>\n";
        }
        self.body += "</table></div>\n";
    }

    /// A picture under the words that say how to read it.
    pub fn figure(&mut self, caption: &str, figure: &Figure) {
        self.body += "<figure>\n";
        if !caption.is_empty() {
            self.element("figcaption", "", caption);
        }
        self.body += &format!("<div class=\"wide\">{}</div></figure>\n", figure.svg());
    }

    /// A part under a heading.
    pub fn part(&mut self, title: &str, write: impl FnOnce(&mut Self) -> Part<()>) {
        self.heading(title);
        write(self).unwrap_or_else(|cause| self.unavailable(cause));
    }

    pub fn unavailable(&mut self, cause: impl Display) {
        self.finding(false, |page| {
            page.body += &format!("<p>Not available: {}.</p>\n", marked(&cause.to_string()))
        });
    }

    pub fn finish(self) -> String {
        let Self { title, sections, body } = self;
        let link = |(index, section)| format!(r##"<a href="#section-{index}">{section}</a>"##);
        let links: String = sections.into_iter().enumerate().map(link).collect();
        format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>{title}</h1>
<nav>{links}</nav>
{body}</body>
</html>
"#
        )
    }
}
