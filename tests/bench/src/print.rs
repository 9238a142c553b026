//! Tables in Markdown.

pub fn print_head<'a>(columns: impl IntoIterator<Item = &'a str>) {
    let columns = Vec::from_iter(columns);
    println!("\n| | {} |\n|---|{}", columns.join(" | "), "---:|".repeat(columns.len()));
}

pub fn print_row(label: &str, values: impl IntoIterator<Item = Option<f64>>) {
    print_cells(label, values.into_iter().map(cell));
}

pub fn print_cells(label: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {label} | {} |", Vec::from_iter(cells).join(" | "));
}

pub fn cell(value: Option<f64>) -> String {
    match value {
        None => "failed".to_owned(),
        Some(value) if value.abs() < 1.0 => format!("{value:.2}"),
        Some(value) if value < 20.0 => format!("{value:.1}"),
        Some(value) => format!("{value:.0}"),
    }
}
