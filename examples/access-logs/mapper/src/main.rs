//! Maps lines of the Common Log Format, by URL or by status:
//!
//!     192.0.2.1 - - [01/May/2026:10:00:00 +0000] "GET /cart HTTP/1.1" 200 512

fn main() {
    let by_url = mrhost::param("by").as_deref() == Some("url");
    mrhost::map(|record| {
        let mut fields = mrhost::words(record.value);
        let (Some(url), Some(status), Some(size)) = (fields.nth(6), fields.nth(1), fields.next())
        else {
            return record.reject("this is not the Common Log Format");
        };
        if by_url {
            let path = url.split(|&byte| byte == b'?').next().unwrap_or(url);
            mrhost::emit(path, "1");
        } else if size != b"-" {
            mrhost::emit(status, size);
        }
    });
}
