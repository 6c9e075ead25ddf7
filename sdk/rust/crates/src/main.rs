//! A mapper that uses other crates: it emits each #tag in the field "text" of a
//! JSON record, with the count 1.

use regex::Regex;
use serde_json::Value;

fn main() {
    let tags = Regex::new(r"#\w+").unwrap();
    mrhost::map(
        |record| match serde_json::from_slice::<Value>(record.value) {
            Ok(post) => {
                for tag in tags.find_iter(post["text"].as_str().unwrap_or_default()) {
                    mrhost::emit(tag.as_str(), "1");
                }
            }
            Err(error) => record.reject(error),
        },
    );
}
