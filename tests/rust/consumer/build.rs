fn main() {
    milgate::build::check("kernels");
}
