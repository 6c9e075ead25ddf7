//! Cuts each record into a key of 10 bytes and the rest.

const mrhost = @import("mrhost");

pub fn main() void {
    var records: mrhost.Records = .init();
    defer records.deinit();
    while (records.next()) |record| mrhost.emit(record.value[0..10], record.value[10..]);
}
