//! Tests of every picture. To look at them, set `ARBOLEDA_GALLERY` to a folder for their PNGs.

mod gallery;

use std::path::Path;
use std::sync::Arc;

use arboleda_diagnostics::{
    Band, Dependence, FittedCurve, Grid, Interval, PairDependence, PredictiveCheck, Support,
};
use arboleda_model::ColumnKind;
use arboleda_plots::{Error, Figure, Plot};
use gallery::Gallery;
use ndarray::Array2;
use resvg::usvg::roxmltree::{Document, Node};
use resvg::usvg::{self, fontdb};

const MARKUP: &str = "</text>$x^2$&";

fn awkward_name(index: usize) -> String {
    let names = [
        "Число арендованных велосипедов за один час",
        "average_daily_temperature_at_the_nearest_weather_station_in_degrees_celsius",
        "最寄りの気象台における一日の平均気温と相対湿度",
        "Θερμοκρασία περιβάλλοντος (°C)",
        MARKUP,
        "tab\tand\u{0}null\nand newline",
    ];
    format!("{} {index}", names[index % names.len()])
}

fn elements<'a>(svg: &'a Document, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    svg.descendants().filter(move |node| node.has_tag_name(tag))
}

fn texts(figure: &Figure) -> Vec<String> {
    let svg = Document::parse(figure.svg()).unwrap();
    elements(&svg, "text").map(|node| node.text().unwrap().trim().into()).collect()
}

fn text_boxes(group: &usvg::Group, boxes: &mut Vec<(String, usvg::Rect)>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(group) => text_boxes(group, boxes),
            usvg::Node::Text(text) => {
                boxes.push((text.chunks()[0].text().into(), text.abs_bounding_box()))
            }
            _ => {}
        }
    }
}

/// Lays the text out as a viewer would, and checks that none of it leaves the page or meets other text.
fn check_layout(set: &str, gallery: Gallery) {
    let fonts = usvg::FontdbResolver::new(|| {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
        fonts
    });
    let resolvers = usvg::Resolvers { font: &fonts, ..Default::default() };
    let mut faults = Vec::new();
    for (kind, figure) in gallery.all() {
        let figure = figure.unwrap();
        if let Some(folder) = std::env::var_os("ARBOLEDA_GALLERY") {
            figure.save(Path::new(&folder).join(format!("{set}-{kind}.png"))).unwrap();
        }
        let tree = usvg::Tree::from_str(figure.svg(), &Default::default(), &resolvers).unwrap();
        let mut boxes = Vec::new();
        text_boxes(tree.root(), &mut boxes);
        assert!(boxes.len() > 5, "{kind}");
        let page = tree.size().to_rect(0.0, 0.0).unwrap();
        for (index, (words, bounds)) in boxes.iter().enumerate() {
            if page.join(bounds) != Some(page) {
                faults.push(format!("{kind}: {words} leaves the page"));
            }
            let met = boxes[..index].iter().filter(|(_, other)| other.intersect(bounds).is_some());
            faults.extend(met.map(|(other, _)| format!("{kind}: {words} meets {other}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn plain_text_is_neither_clipped_nor_overlapping() {
    check_layout("plain", Gallery::PLAIN);
}

#[test]
fn long_names_and_30_predictors_are_neither_clipped_nor_overlapping() {
    check_layout("awkward", Gallery { name: awkward_name, predictors: 30, ..Gallery::PLAIN });
}

#[test]
fn names_stay_text_and_pictures_can_share_a_page() {
    for (kind, figure) in (Gallery { name: |_| MARKUP.into(), ..Gallery::PLAIN }).all() {
        let figure = figure.unwrap();
        assert!(figure.svg().starts_with("<svg "));
        for node in Document::parse(figure.svg()).unwrap().descendants().filter(Node::is_element) {
            let tags = ["svg", "rect", "line", "polyline", "polygon", "circle", "text"];
            assert!(tags.contains(&node.tag_name().name()) && !node.has_attribute("id"), "{kind}");
        }
        let has_no_names = ["pareto-k", "descent-costs", "descent-path"].contains(&kind);
        assert!(has_no_names || texts(&figure).iter().any(|text| text.contains(MARKUP)), "{kind}");
    }
}

#[test]
fn odd_numbers_give_a_picture_or_an_error() {
    type Distortion = fn(f64) -> f64;
    let distortions: [(Distortion, bool); 9] = [
        (|_| 0.0, true),
        (|_| 3.0, true),
        (|value| value * 1e-200, true),
        (|value| value * -1e200, true),
        (|value| 1e9 + value * 1e-6, true),
        (
            |value| {
                if value.to_bits() % 7 == 3 { f64::NAN } else { value }
            },
            true,
        ),
        (
            |value| {
                if value.to_bits() % 7 == 3 { f64::MAX } else { value }
            },
            true,
        ),
        (|_| f64::NAN, false),
        (|_| f64::NEG_INFINITY, false),
    ];
    for (index, (distort, is_drawable)) in distortions.into_iter().enumerate() {
        for (kind, figure) in (Gallery { distort, rows: 30, ..Gallery::PLAIN }).of_given_numbers() {
            match figure {
                Ok(figure) => {
                    assert!(is_drawable || kind.starts_with("descent"), "{kind}, {index}");
                    let has = |word| figure.svg().contains(word);
                    assert!(!has("NaN") && !has("inf") && !has("2147483"), "{kind}, {index}");
                }
                Err(Error::BadValue { .. }) => assert!(["rootogram", "classes"].contains(&kind)),
                Err(error) => assert!(
                    !is_drawable && matches!(error, Error::Empty(_)),
                    "{kind}, {index}: {error}"
                ),
            }
        }
    }
}

#[test]
fn no_rows_is_an_error_and_one_or_two_are_a_picture() {
    for (kind, figure) in (Gallery { rows: 0, predictors: 0, ..Gallery::PLAIN }).of_given_numbers()
    {
        assert!(kind.starts_with("descent") || matches!(figure, Err(Error::Empty(_))), "{kind}");
    }
    for rows in [1, 2] {
        for (kind, figure) in (Gallery { rows, predictors: 1, ..Gallery::PLAIN }).of_given_numbers()
        {
            assert!(figure.is_ok(), "{kind}, {rows}");
        }
    }
}

#[test]
fn a_million_points_make_a_small_picture_that_keeps_its_outlier() {
    let mut data: Vec<_> =
        (0..1_000_000).map(f64::from).map(|row| (row / 5e5, row.sin())).collect();
    data[654_321].1 = 1.4;
    let figure =
        [FittedCurve { curve: dependence(&[0.0, 1.0, 2.0], &[0.0; 3]), data }].plot().unwrap();
    assert!(figure.svg().len() < 600_000);
    let svg = Document::parse(figure.svg()).unwrap();
    // The first circle is in the legend.
    let mut heights: Vec<i32> = elements(&svg, "circle")
        .skip(1)
        .map(|dot| dot.attribute("cy").unwrap().parse().unwrap())
        .collect();
    heights.sort_unstable();
    assert!(heights[1] - heights[0] > (heights[heights.len() - 1] - heights[0]) / 10);
}

#[test]
fn long_series_make_small_pictures() {
    for (kind, figure) in (Gallery { rows: 30_000, ..Gallery::PLAIN }).checks() {
        assert!(figure.unwrap().svg().len() < 800_000, "{kind}");
    }
}

fn grid(values: &[f64]) -> Grid {
    Grid {
        column: "x".into(),
        kind: ColumnKind::Numbers,
        values: values.into(),
        levels: vec![],
        zone: None,
    }
}

fn band(mean: f64) -> Band {
    Band { mean, lower: mean - 1.0, upper: mean + 1.0 }
}

fn dependence(values: &[f64], means: &[f64]) -> Dependence {
    let estimates = means.iter().copied().map(band).collect();
    let inner = means.iter().map(|&mean| Interval { lower: mean, upper: mean }).collect();
    Dependence {
        probability: 0.94,
        output: "y".into(),
        label: "y".into(),
        grid: grid(values),
        estimates,
        inner,
        rug: vec![],
    }
}

#[test]
fn a_binary_column_is_two_points_and_missing_is_a_third() {
    let figure = [dependence(&[1.0, f64::NAN, 0.0], &[20.0, 40.0, 10.0])].plot().unwrap();
    assert!(texts(&figure).join("|").contains("|0|1|missing|"));
    let svg = Document::parse(figure.svg()).unwrap();
    assert_eq!(elements(&svg, "polygon").count(), 0);
    let number = |dot: Node, name| dot.attribute(name).unwrap().parse::<f64>().unwrap();
    let dots: Vec<_> = elements(&svg, "circle")
        .skip(1)
        .map(|dot| (number(dot, "cx"), number(dot, "cy")))
        .collect();
    assert!(dots.len() == 3 && dots.is_sorted());
    assert!(((dots[1].1 - dots[2].1) / (dots[0].1 - dots[1].1) - 2.0).abs() < 0.01);
}

#[test]
fn mismatched_and_oversized_input_is_named() {
    let error = [dependence(&[1.0, 2.0], &[1.0])].plot().unwrap_err();
    assert_eq!(error.to_string(), "cannot draw 1 estimates where 2 are expected");
    let (grids, estimates) =
        ([grid(&[0.0; 300]), grid(&[0.0; 300])], Array2::from_elem((300, 300), band(0.0)));
    let map = [PairDependence { output: "y".into(), label: "y".into(), grids, estimates }];
    assert!(matches!(map.plot(), Err(Error::TooMany { what: "cells", .. })));
    let (observed, replicates) = (vec![1.0, 2.5], Array2::zeros((1, 2)));
    let check = PredictiveCheck {
        name: "y".into(),
        support: Support::Counts,
        observed,
        replicates,
        survival: Vec::new(),
        probability: 0.94,
    };
    assert!(matches!(check.plot(), Err(Error::BadValue { row: 2, .. })));
}

#[test]
fn the_extension_chooses_the_format() {
    let figure = [dependence(&[0.0], &[1.0])].plot().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let saved = |name| {
        let path = folder.path().join(name);
        figure.save(&path).map(|()| std::fs::read(path).unwrap())
    };
    assert_eq!(saved("new/a.svg").unwrap(), figure.svg().as_bytes());
    let picture = resvg::tiny_skia::Pixmap::decode_png(&saved("a.PNG").unwrap()).unwrap();
    let mut title = picture.pixels().iter().take(70 * picture.width() as usize);
    assert!(title.any(|pixel| pixel.red() < 100), "the title is not drawn");
    assert!(matches!(saved("a.pdf"), Err(Error::Format(_))));
    assert!(matches!(saved("a.PNG/b.svg"), Err(Error::Write { .. })));
}
