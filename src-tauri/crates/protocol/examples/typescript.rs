//! Prints the window's types, for `cargo xtask types`.

fn main() {
    print!("{}", belay_protocol::typescript());
}
