use reid_core::ErrorKind::InvalidInput;
use reid_core::Result;

use super::{Folder, assert_fails};
use crate::Reader;
use crate::time::read_starts;

/// 2026-03-14 15:09:26 UTC, by `date -u +%s`.
const MOMENT: f64 = 1_773_500_966.0;

fn parse_time(text: &str) -> Result<f64> {
    Ok(crate::parse_time(text)?.seconds())
}

fn column(separator: char, cells: &[&str]) -> Result<Vec<f64>> {
    let rows: String = cells.iter().map(|cell| format!("1{separator}\"{cell}\"\n")).collect();
    let text = format!("track{separator}time\n{rows}");
    let labels = Reader::new().read_labels(Folder::new().write("list.csv", text))?.0;
    Ok(labels.as_slice().iter().filter_map(|label| label.time()).collect())
}

#[test]
fn every_clear_spelling_gives_the_same_moment() {
    for text in [
        "1773500966",
        "1,773,500,966",
        "1 773 500 966,0",
        "1.773500966e9",
        "2026-03-14T15:09:26Z",
        "2026-03-14t15:09:26z",
        "2026-03-14 15:09:26",
        "2026-03-14 15:09:26 UTC",
        "2026-03-14T16:09:26+01:00",
        "2026-03-14 10:09:26.000-0500",
        "2026-03-14 17:09:26+02",
        "2026/3/14 15:09:26",
        "20260314T150926Z",
        "20260314150926",
        "2026-03-14_15-09-26",
        "14.03.2026 15:09:26",
        "14/03/2026 15:09:26",
        "14/03/26 15:09:26",
        "14-03-2026 15:09:26",
        "3/14/2026 3:09:26 PM",
        "14 Mar 2026 15:09:26",
        "14-Mar-26 15:09:26",
        "March 14, 2026, 3:09:26 pm",
        "Sat, 14 Mar 2026 15:09:26 GMT",
    ] {
        assert_eq!(parse_time(text).ok(), Some(MOMENT), "{text}");
    }
    assert_eq!(parse_time("2026-03-14 15:09:26,25").unwrap(), MOMENT + 0.25);
    assert_eq!(parse_time("2026-03-14").unwrap(), MOMENT - 54_566.0);
    assert_eq!(parse_time("15:09:26").unwrap(), 54_566.0);
}

#[test]
fn clear_cells_settle_the_others_of_their_column() {
    let day = 86_400.0;
    assert_eq!(column(',', &["02/01/1970", "13/01/1970"]).unwrap(), [day, 12.0 * day]);
    assert_eq!(column(',', &["02/01/1970", "01/13/1970"]).unwrap(), [31.0 * day, 12.0 * day]);
    assert_eq!(column(',', &["1,234", "2,5", "", "NaN"]).unwrap(), [1.234, 2.5]);
    assert_eq!(column(',', &["1,234", "2.5"]).unwrap(), [1234.0, 2.5]);
    assert_eq!(column(';', &["1,234", "7"]).unwrap(), [1.234, 7.0]);
    assert_eq!(column(';', &["1.234", "-1.000,5"]).unwrap(), [1234.0, -1000.5]);
    assert_eq!(column(';', &["1.234"]).unwrap(), [1.234]);
}

#[test]
fn a_doubtful_time_is_refused_with_its_row_and_a_fix() {
    let cases: [(&[&str], &str); 14] = [
        (&["01/01/2026 10:00", "01/02/2026 10:00"], "YYYY-MM-DD"),
        (&["13/01/2026", "01/02/2026", "01/13/2026"], "month first"),
        (&["5", "1,234"], "thousands"),
        (&["5", "1773500966000"], "divide by 1000"),
        (&["5", "1.77E+09"], "lost digits"),
        (&["5", "2026-03-14"], "another start"),
        (&["5", "12:30"], "hh:mm:ss"),
        (&["14/03/2026", "03/14/2026"], "another order"),
        (&["2026-03-14 10:00+01:00", "2026-03-14 10:05"], "no zone"),
        (&["", "46095.37501", "46095.41667"], "spreadsheet"),
        (&["5", "2026-03-14 123"], "cannot be read"),
        (&["5", "2026-02-30"], "cannot be read"),
        (&["5", "2026-03-14 10:00 CET"], "+01:00"),
        (&["5", "inf"], "cannot be read"),
    ];
    for (cells, fix) in cases {
        assert_fails(column(',', cells), InvalidInput, &["list.csv, row 3", cells[1], fix]);
    }
}

#[test]
fn a_start_is_read_as_meant_or_refused() {
    let read = |cells: &[&str]| {
        let starts = read_starts(cells, false).map_err(|(_, error)| error)?;
        Ok((Vec::from_iter(starts.times.iter().map(|time| time.seconds())), starts.utc_offset))
    };
    let midnight = MOMENT - 54_566.0;
    assert_eq!(read(&["0", "900", "46095.375"]).unwrap(), (vec![0.0, 900.0, 46_095.375], None));
    assert_eq!(read(&["9:00", "9:05 pm", "0:30"]).unwrap().0, [32_400.0, 75_900.0, 1800.0]);
    assert_eq!(read(&["20260314"]).unwrap(), (vec![midnight], Some(0)));
    assert_eq!(read(&["2026-03-14 01:00+01:00"]).unwrap(), (vec![midnight], Some(3600)));
    let cases: [(&[&str], &str); 5] = [
        (&["1000", "0900"], "time of day"),
        (&["090000"], "time of day"),
        (&["46095.375"], "spreadsheet"),
        (&["46095", "46096"], "spreadsheet"),
        (&["0:00", "0:05"], "minutes and seconds"),
    ];
    for (cells, cause) in cases {
        assert_fails(read(cells), InvalidInput, &[cause]);
    }
}
