fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    for path in std::env::args().skip(1) {
        println!("{}", milgate::check(path)?.is_ok());
    }
    Ok(())
}
