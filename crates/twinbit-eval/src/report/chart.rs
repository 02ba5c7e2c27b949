//! Figures: panels of line charts as SVG, with one legend.

use html_escape::encode_text;
use plotters::prelude::*;

use crate::results::distinct;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];
const FONT: &str = "sans-serif";

pub(super) struct Line {
    /// Lines with one name have one colour.
    pub name: String,
    pub dashed: bool,
    pub points: Vec<(f64, f64)>,
}

pub(super) struct Panel {
    pub title: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy)]
pub(super) struct Axes<'a> {
    pub x: &'a str,
    pub y: &'a str,
    /// If there are any, x counts these from 0.
    pub categories: &'a [String],
}

pub(super) fn figure(panels: &[Panel], axes: Axes, caption: &str) -> String {
    let lines = || panels.iter().flat_map(|panel| &panel.lines);
    let names = distinct(lines().map(|line| &line.name));
    let colour = |name: &String| match names.iter().position(|&other| other == name) {
        Some(position) if name != "chance" => COLOURS[position % COLOURS.len()],
        _ => RGBColor(150, 150, 150),
    };
    let mut html = String::from("<figure><div class=panels>");
    // A panel that cannot be drawn leaves a gap; the table still has its figures.
    html.extend(panels.iter().filter_map(|panel| draw(panel, axes, &colour).ok()));
    html += "</div><div class=legend>";
    for &name in &names {
        let RGBColor(red, green, blue) = colour(name);
        let style = format!("border-top-style:solid;color:rgb({red},{green},{blue})");
        html += &format!("<span><i style=\"{style}\"></i>{}</span>", encode_text(name));
    }
    html + &format!("</div><figcaption>{}</figcaption></figure>", encode_text(caption))
}

fn draw(
    panel: &Panel,
    axes: Axes,
    colour: &dyn Fn(&String) -> RGBColor,
) -> Result<String, Box<dyn std::error::Error>> {
    let span = |value: fn(&(f64, f64)) -> f64, margin: f64| {
        let values = || panel.lines.iter().flat_map(|line| &line.points).map(value);
        let (low, high) =
            (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(1.0));
        let margin = if high - low > 1e-9 { margin * (high - low) } else { 0.01 };
        low - margin..high + margin
    };
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (480, 320)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .caption(&panel.title, (FONT, 18))
        .margin(8)
        .margin_right(20)
        .x_label_area_size(42)
        .y_label_area_size(62)
        .build_cartesian_2d(span(|point| point.0, 0.02), span(|point| point.1, 0.06))?;
    let number = |value: &f64| ((value * 1e4).round() / 1e4 + 0.0).to_string();
    let x_label = |x: &f64| match axes.categories {
        [] => number(x),
        categories => categories
            .get(x.round() as usize)
            .filter(|_| (x - x.round()).abs() < 1e-6)
            .cloned()
            .unwrap_or_default(),
    };
    chart
        .configure_mesh()
        .x_desc(axes.x)
        .y_desc(axes.y)
        .x_labels(if axes.categories.is_empty() { 7 } else { axes.categories.len() })
        .y_labels(7)
        .x_label_formatter(&x_label)
        .y_label_formatter(&number)
        .label_style((FONT, 15))
        .axis_desc_style((FONT, 16))
        .max_light_lines(0)
        .bold_line_style(RGBColor(232, 232, 232))
        .draw()?;
    for line in &panel.lines {
        let (points, style) = (line.points.iter().copied(), colour(&line.name).stroke_width(2));
        if line.dashed {
            chart.draw_series(DashedLineSeries::new(points, 6, 4, style))?;
        } else {
            chart.draw_series(LineSeries::new(points, style.filled()).point_size(2))?;
        }
    }
    area.present()?;
    drop(chart);
    drop(area);
    Ok(svg)
}
