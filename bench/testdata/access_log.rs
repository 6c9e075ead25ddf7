//! Emits the URL and the size of each line of the Common Log Format.

fn main() {
    mrhost::map(|record| {
        let mut fields = mrhost::words(record.value);
        match (fields.nth(6), fields.nth(2)) {
            (Some(url), Some(size)) => mrhost::emit(url, size),
            _ => record.reject("this is not the Common Log Format"),
        }
    });
}
