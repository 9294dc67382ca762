//! Which columns are fitted when the user names none.

use gpscope::input::{DateOrder, Format, Problem, Selection, Table};

use super::{numbers, read, read_as, refusal};
use crate::support::draws::Random;

/// A table of 40 rows under `header`. Each letter of `kinds` says what one column holds.
fn table(header: &str, kinds: &str) -> String {
    let mut random = Random::new(1);
    let mut cell = |kind: char, row: usize| match kind {
        'd' => format!("2024-{:02}-{:02}", row / 20 + 1, row % 20 + 1),
        'r' => format!("2024-01-{:02}", row / 4 + 1),
        'y' => (1980 + row).to_string(),
        'x' => format!("{:.1}", 0.5 * row as f64),
        'v' => format!("{:.3}", random.between(10.0, 30.0)),
        's' => format!("{:.3}", random.normal()),
        'e' => format!("{:.3}", random.between(0.1, 0.3)),
        'n' => (1001 + row).to_string(),
        'i' => (10_000 + random.below(90_000)).to_string(),
        'f' => random.below(3).to_string(),
        'g' => (3 + random.below(6)).to_string(),
        'w' => format!("{:.3}", 20.0 + 8.0 * (row as f64 / 6.0).sin() + random.between(-0.5, 0.5)),
        'q' => (row * row).to_string(),
        'p' => format!("{:.4}", 0.1 + 0.005 * row as f64),
        'u' => format!("{:.3}", random.between(0.0, 1.0)),
        'b' => format!("{:.1}", random.between(100.0, 400.0)),
        'l' => format!("{:.3}", random.between(8.0, 10.0)),
        'h' => format!("{:.3}", random.between(30.0, 32.0)),
        'k' => (row % 3 + 1).to_string(),
        'm' => (10 + random.below(40)).to_string(),
        'c' => "0.5".into(),
        _ => random.pick(&["north", "south"]).into(),
    };
    let rows: Vec<String> =
        (0..40).map(|row| kinds.chars().map(|kind| cell(kind, row)).collect::<Vec<_>>().join(",")).collect();
    format!("{header}\n{}\n", rows.join("\n"))
}

/// "y ~ x1, x2", or the refusal.
fn formula(text: &str) -> String {
    read(text).map_or_else(
        |error| error.to_string(),
        |dataset| {
            let inputs: Vec<&str> = dataset.inputs.iter().map(|input| input.name.as_str()).collect();
            format!("{} ~ {}", dataset.output, inputs.join(", "))
        },
    )
}

fn assert_formulas(cases: &[(&str, &str, &str)]) {
    let found = cases.iter().map(|&(header, kinds, wanted)| (header, formula(&table(header, kinds)), wanted));
    assert_eq!(found.filter(|(_, found, wanted)| found != wanted).collect::<Vec<_>>(), []);
}

#[test]
fn a_telling_name_decides_before_position() {
    assert_formulas(&[
        ("y,x1,x2", "vvv", "y ~ x1, x2"),
        ("X_1,Y,X_2", "vvv", "Y ~ X_1, X_2"),
        ("y (kg),a,b", "vvv", "y (kg) ~ a, b"),
        ("y,x_a,x_b", "vvv", "y ~ x_a, x_b"),
        ("y_train,x_train", "vv", "y_train ~ x_train"),
        ("t,y,u", "xvv", "y ~ t, u"),
        ("y / mm,x / s", "vx", "y / mm ~ x / s"),
        ("target,age,bmi", "vvv", "target ~ age, bmi"),
        ("value,lon,lat", "vvv", "value ~ lon, lat"),
        ("date,a,OBS_VALUE,b", "dvvv", "OBS_VALUE ~ date, a, b"),
        ("temp,lon,lat", "vvv", "temp ~ lon, lat"),
        ("temp,salt,depth", "vvx", "temp ~ salt, depth"),
        ("flow,year", "vy", "flow ~ year"),
        ("temp,Time (s)", "vx", "temp ~ Time (s)"),
        ("x1,out,x2", "vvv", "out ~ x1, x2"),
        ("x,y,z", "vvv", "z ~ x, y"),
        ("x,z,y", "vvv", "y ~ x, z"),
        ("z,y,x", "vvv", "z ~ y, x"),
        ("x,y,elevation", "vvv", "elevation ~ x, y"),
        ("x,y,z,grade", "vvvv", "grade ~ x, y, z"),
        ("east,north,depth", "vvv", "depth ~ east, north"),
        ("n,time", "xx", "time ~ n"),
        ("distance,time", "vv", "time ~ distance"),
        ("step,x", "xv", "x ~ step"),
        ("x1,x2,x3", "vvv", "x3 ~ x1, x2"),
        ("a,b,c,d,e", "vvvvv", "e ~ a, b, c, d"),
    ]);
}

#[test]
fn an_error_column_is_neither_y_nor_an_input() {
    for error in [
        "yerr",
        "y_err",
        "Y Error",
        "yErr",
        "dy",
        "ey",
        "e_y",
        "sigma_y",
        "σ",
        "sd",
        "SD (m)",
        "std dev",
        "Std. Error",
        "err",
        "error",
        "sigma",
        "unc",
        "±",
        "Δy",
        "y_sd",
        "ci95",
    ] {
        assert_formulas(&[(&format!("x,y,{error}"), "xve", "y ~ x"), (&format!("x,y,{error}"), "xvc", "y ~ x")]);
    }
    assert_formulas(&[
        ("time,flux,flux_err", "xve", "flux ~ time"),
        ("MJD,mag,e_mag", "xve", "mag ~ MJD"),
        ("MJD,e_Vmag,Vmag", "xev", "Vmag ~ MJD"),
        ("hjd,mag,magerr,airmass", "xvev", "mag ~ hjd, airmass"),
        ("flux_err,flux,time", "evx", "flux ~ time"),
        ("x,xerr,y,yerr", "xeve", "y ~ x"),
        ("x,y,dx,dy", "xvee", "y ~ x"),
        ("x,y,z,sd", "vvve", "z ~ x, y"),
        ("age,radius,radius_err1,radius_err2", "xvee", "radius ~ age"),
        ("dose,mean,sd", "xve", "mean ~ dose"),
        ("dose,growth_mean,growth_se", "xve", "growth_mean ~ dose"),
        ("Depth (m),Temperature (°C),Temp err (°C)", "xve", "Temperature (°C) ~ Depth (m)"),
        ("Zeit,Spannung,Fehler", "xve", "Spannung ~ Zeit"),
        ("time,rv,sigma", "xve", "rv ~ time"),
        ("year,anomaly,lower,upper", "yvlh", "anomaly ~ year"),
        ("date,level,uncertainty", "dve", "level ~ date"),
        ("time,mnvel,errvel", "xve", "mnvel ~ time"),
        ("x,y,ymin,ymax", "xvvv", "y ~ x"),
        ("y,yerr", "ve", "y ~ row"),
    ]);
}

#[test]
fn a_name_that_only_resembles_an_error_s_loses_no_column() {
    assert_formulas(&[
        ("h,error", "xe", "error ~ h"),
        ("x1,x2,error", "vve", "error ~ x1, x2"),
        ("rate,layers,error", "vfe", "error ~ rate, layers"),
        ("rate,decay,test_error", "vve", "test_error ~ rate, decay"),
        ("time,setpoint,error", "xvs", "error ~ time, setpoint"),
        ("spot,strike,sigma,price", "vvev", "price ~ spot, strike, sigma"),
        ("mu,sigma,y", "vev", "y ~ mu, sigma"),
        ("mu,sd,risk", "vev", "risk ~ mu, sd"),
        ("DO,dose,growth", "vev", "growth ~ DO, dose"),
        ("x,sex,height", "vfv", "height ~ x, sex"),
        ("T,ET,yield", "vev", "yield ~ T, ET"),
        ("x,y,dx,dy", "vvss", "dy ~ x, y, dx"),
        ("pH,Cd,Se,growth", "veev", "growth ~ pH, Cd, Se"),
        ("t,dt", "xe", "dt ~ t"),
    ]);
}

#[test]
fn ids_and_flags_are_left_out_and_named() {
    assert_formulas(&[
        ("sample_id,depth,temp", "nxv", "temp ~ depth"),
        ("depth,temp,StationID", "xvi", "temp ~ depth"),
        ("objid,ra,dec,mag", "ivvv", "mag ~ ra, dec"),
        ("Sample No.,depth,temp", "ixv", "temp ~ depth"),
        ("depth,Run,temp", "xnv", "temp ~ depth"),
        ("sample_id,temp", "nv", "temp ~ sample_id"),
        ("sample_id,temp", "iv", "temp ~ row"),
        ("date,flow,QC", "dvf", "flow ~ date"),
        ("date,flow,flow_flag", "dvg", "flow ~ date"),
        ("time,flux,flux_err,quality", "xvef", "flux ~ time"),
        ("depth,temp,temp_quality", "xvg", "temp ~ depth"),
        ("date,status,level", "dfv", "level ~ date"),
        ("ID,OD,flow", "vvv", "flow ~ ID, OD"),
        ("acid,grid,humid,yield", "iiiv", "yield ~ acid, grid, humid"),
        ("reynolds_number,angle,lift", "ivv", "lift ~ reynolds_number, angle"),
        ("acidity,alcohol,quality", "vvg", "quality ~ acidity, alcohol"),
        ("size,quality,age,price", "vfvv", "price ~ size, quality, age"),
        ("depth,qc", "xv", "qc ~ depth"),
        ("time,status", "xf", "status ~ time"),
    ]);
    assert_eq!(
        read(&table("site,sample_id,depth,temp,temp_sd,qc", "tnxvef")).unwrap().notes,
        [
            "fitting \"temp\" against \"site\", \"depth\"; --y and --x choose other columns",
            "left out \"sample_id\" (id)",
            "left out \"qc\" (flag)",
            "took \"temp_sd\" for each row's known error; --errors none leaves it out",
        ]
    );
    assert_eq!(read(&table("depth,temp", "xv")).unwrap().notes, [""; 0]);
}

#[test]
fn a_name_takes_no_column_away_unless_its_numbers_agree() {
    assert_formulas(&[
        ("Vgs (V),Id (uA)", "xq", "Id (uA) ~ Vgs (V)"),
        ("Vgs,Id", "xq", "Id ~ Vgs"),
        ("Vgs,Vds,Id_mA", "vvm", "Id_mA ~ Vgs, Vds"),
        ("time,setpoint,pid_output", "xvm", "pid_output ~ time, setpoint"),
        ("ID,OD,burst", "mmv", "burst ~ ID, OD"),
        ("price,promo_flag,sales", "vfv", "sales ~ price, promo_flag"),
        ("PAR,Tleaf,Ci,Photo", "bvbv", "Photo ~ PAR, Tleaf, Ci"),
        ("n,mean,sd,power", "vuuu", "power ~ n, mean, sd"),
        ("N,NE,SE,S,conc", "uuuus", "conc ~ N, NE, SE, S"),
        ("strain,temp,sigma", "uvb", "sigma ~ strain, temp"),
        ("rate,train_size,train_error", "vke", "train_error ~ rate, train_size"),
        ("lower_temp,upper_temp,temp,yield", "vvvs", "yield ~ lower_temp, upper_temp, temp"),
        ("age,height,weight", "vvv", "weight ~ age, height"),
        ("wavelength,temp,n", "xvu", "n ~ wavelength, temp"),
        ("x,y,z", "xwv", "z ~ x, y"),
        ("age,income,prediction", "xwp", "prediction ~ age, income"),
        ("target,age,bmi", "fvv", "target ~ age, bmi"),
        ("dose,seed", "vm", "seed ~ dose"),
        ("diameter,height,volume", "vvb", "volume ~ diameter, height"),
        ("speed,load,noise", "vvb", "noise ~ speed, load"),
    ]);
}

#[test]
fn what_goes_with_a_value_is_left_out_where_its_numbers_agree() {
    assert_formulas(&[
        ("t,flux,ferr", "xwe", "flux ~ t"),
        ("wave,flux,var", "xwe", "flux ~ wave"),
        ("t,flux,rms", "xwe", "flux ~ t"),
        ("strain,stress,error", "xwe", "stress ~ strain"),
        ("strain,stress,sd", "xwp", "stress ~ strain"),
        ("x,y,sigma", "xwp", "y ~ x"),
        ("x,y,y_fit", "xww", "y ~ x"),
        ("t,level,predicted", "xww", "level ~ t"),
        ("conc,abs,replicate", "uvk", "abs ~ conc"),
        ("lr,loss,seed", "uvn", "loss ~ lr"),
        ("depth,ID,temp", "xkv", "temp ~ depth"),
        ("depth,temperature,temp_flag", "xvf", "temperature ~ depth"),
    ]);
}

#[test]
fn where_names_and_numbers_leave_y_in_doubt_the_columns_are_offered() {
    for (header, kinds) in [
        ("lr,momentum,error", "uve"),
        ("h,tol,abs_error", "uve"),
        ("speed,load,deviation", "uve"),
        ("strain,temp,sigma", "uvv"),
        ("time,temp,error", "xwp"),
        ("Vgs,Vds,Id", "vvm"),
        ("x,y,ux", "uuu"),
        ("time,temp,sd,yield", "xwev"),
        ("time,flux,sigma,airmass", "xwpv"),
        ("time,speed,noise", "xve"),
        ("time,target,measured", "xkv"),
        ("ph,temp,temp_sd,yield", "vvev"),
        ("Date,Close,Volume", "dvi"),
        ("x,y,n", "xwg"),
        ("x,y,weight", "xvu"),
        ("x,y,airmass", "xwu"),
        ("dose,mean,sd,n", "xveg"),
        ("lr,loss,seed", "uvi"),
    ] {
        let file = Table::from_bytes("data.csv", table(header, kinds).as_bytes(), &Format::default()).unwrap();
        let problem = file.select(&Selection::default()).err().map(|error| error.problem);
        assert!(matches!(problem, Some(Problem::AmbiguousOutput { .. })), "{header}: {problem:?}");
        let offered = file.possible_outputs();
        assert!(offered.contains(&1) && offered.contains(&(kinds.len() - 1)), "{header}");
    }
    let tuning = table("lr,momentum,error", "uve");
    assert!(refusal(&tuning).contains("any of lr, momentum, error could be y; choose one with --y"));
    let file = Table::from_bytes("data.csv", tuning.as_bytes(), &Format::default()).unwrap();
    for selection in [
        Selection { y: Some("error".into()), ..Selection::default() },
        Selection { x: vec!["lr,momentum".into()], ..Selection::default() },
    ] {
        assert_eq!(file.chosen(&selection), Some((vec![0, 1], 2)));
    }
}

#[test]
fn several_series_by_date_need_a_choice_of_y() {
    let prices = table("Date,Open,High,Low,Close,Volume,flag", "dvvvvif");
    assert!(refusal(&prices).contains("any of Open, High, Low, Close, Volume could be y; choose one with --y"));
    let file = Table::from_bytes("prices.csv", prices.as_bytes(), &Format::default()).unwrap();
    assert!(matches!(file.select(&Selection::default()).unwrap_err().problem, Problem::AmbiguousOutput { .. }));
    assert_eq!(file.possible_outputs(), [1, 2, 3, 4, 5]);
    assert_eq!(
        file.chosen(&Selection { y: Some("Close".into()), ..Selection::default() }),
        Some((vec![0, 1, 2, 3, 5], 4))
    );
    for (header, kinds) in
        [("year,gdp,people,co2", "yvvv"), ("a,b,c,when", "vvvd"), ("date,lat,lon,temp,salt", "dvvvv")]
    {
        assert!(refusal(&table(header, kinds)).contains("--y"), "{header}");
    }
    assert_formulas(&[
        ("date,price,sales", "dvv", "sales ~ date, price"),
        ("date,a,b,c", "rvvv", "c ~ date, a, b"),
        ("date,lat,lon,temp", "dvvv", "temp ~ date, lat, lon"),
        ("date,temp,x,y", "dvvv", "temp ~ date, x, y"),
        ("date,a,b,y", "dvvv", "y ~ date, a, b"),
        ("date,flux,flux_err,airmass,seeing", "dvevv", "flux ~ date, airmass, seeing"),
    ]);
}

#[test]
fn the_parts_of_a_date_are_one_input() {
    let clean = |first: &str, second: &str| numbers(&read(&format!("date,v\n{first},1.5\n{second},2.5\n")).unwrap());
    let cases = [
        ("year,month,v\n2023,12,1.5\n2024,1,2.5", "2023-12-01", "2024-01-01"),
        ("v,Month,Year\n1.5,Dec,2023\n2.5,January,2024", "2023-12-01", "2024-01-01"),
        ("Tag;Monat;Jahr;v\n31;12;2023;1,5\n2;1;2024;2,5", "2023-12-31", "2024-01-02"),
        ("Y,M,D,v\n2023,12,31,1.5\n2024,1,2,2.5", "2023-12-31", "2024-01-02"),
        (
            "#YY MM DD hh mm v\n#yr mo dy hr mn m\n99 12 31 23 50 1.5\n00 01 01 00 10 2.5",
            "1999-12-31 23:50",
            "2000-01-01 00:10",
        ),
        ("YEAR,DOY,v\n2023,365,1.5\n2024,60,2.5", "2023-12-31", "2024-02-29"),
        ("year,quarter,v\n2023,Q4,1.5\n2024,Q1,2.5", "2023-10-01", "2024-01-01"),
        ("year,week,v\n2020,53,1.5\n2021,1,2.5", "2020-12-28", "2021-01-04"),
        ("year,month,day,time,v\n2024,1,2,10:30,1.5\n2024,1,2,11:00,2.5", "2024-01-02 10:30", "2024-01-02 11:00"),
        ("date,hour,v\n2024-01-02,23,1.5\n2024-01-02,24,2.5", "2024-01-02 23:00", "2024-01-03"),
        ("v,time,date\n1.5,15:40,2024-01-02\n2.5,15:50,2024-01-02", "2024-01-02 15:40", "2024-01-02 15:50"),
        ("date,year,month,v\n2023-12-31,2023,12,1.5\n2024-01-02,2024,1,2.5", "2023-12-31", "2024-01-02"),
        ("year,month,decimal date,v\n2023,12,2023.96,1.5\n2024,1,2024.04,2.5", "2023-12-01", "2024-01-01"),
    ];
    for (text, first, second) in cases {
        assert_eq!(
            numbers(&read(text).unwrap_or_else(|error| panic!("{text}: {error}"))),
            clean(first, second),
            "{text}"
        );
    }
    assert!(refusal("year,month,day,v\n2023,2,28,1\n2023,2,29,2\n").contains("line 3, column 3 (day): \"29\""));
    assert_eq!(formula("year,mm\n2020,512\n2021,498\n"), "mm ~ year");
    assert_eq!(formula("year,doy\n2020,101\n2021,97\n"), "doy ~ year");
    let apart = |format: Format, x: &[&str]| {
        let selection = Selection { x: x.iter().map(|name| name.to_string()).collect(), ..Selection::default() };
        numbers(&read_as(cases[0].0.as_bytes(), &format, &selection).unwrap()).0
    };
    assert_eq!(apart(Format::default(), &["year"]), [[2023.0, 2024.0]]);
    assert_eq!(apart(Format { dates: Some(DateOrder::None), ..Format::default() }, &[]).len(), 2);
}

#[test]
fn places_are_found_beside_ids_and_errors_and_in_the_parts_of_a_date() {
    let places = |data: &str, listed: &str| {
        let table = Table::from_bytes("at.csv", listed.as_bytes(), &Format::default()).unwrap();
        table.places(&mut read(data).unwrap().inputs).unwrap().input(0).to_vec()
    };
    let (monthly, plain) = ("year,month,v\n2023,11,1\n2023,12,2\n", "x,y\n1,2\n2,3\n");
    for listed in ["year,month\n2024,1\n", "date\n2024-01-01\n", "id,Monat,Jahr\n7,1,2024\n"] {
        assert_eq!(places(monthly, listed), [19_723.0], "{listed}");
        assert_eq!(places("day,v\n2023-11-01,1\n2023-12-01,2\n", listed), [19_723.0], "{listed}");
    }
    for listed in ["x,yerr\n1,0.1\n2,0.1\n9999,0.2\n", "sample_id,where\n7,1\n9,2\n8,9999\n"] {
        assert_eq!(places(plain, listed), [1.0, 2.0, 9999.0], "{listed}");
    }
    assert_eq!(places("time,y\n09:00,1\n18:00,2\n", "time\n12:00\n13:30\n"), [0.5, 0.5625]);
}

#[test]
fn names_are_kept_under_a_header_of_several_rows_and_in_a_gslib_file() {
    let rows = "2024-01-02,1.5,7\n2024-01-03,2.5,9\n";
    for header in [
        "day,wind,temp\nyyyy-mm-dd,m/s,degC",
        "day,wind,temp\n,knots,furlongs²\n,Avg,Avg",
        "\"TOA5\",\"Hill\",\"CR1000\",\"2207\"\nday,wind,temp\nTS,m/s,Deg C\n,Avg,Smp",
        "day,wind,temp\nKalender,Beaufort,Réaumur",
        "Station,Weather,\nday,wind,temp",
        "day,Weather,\n,wind,temp",
        "Price,wind,temp\nTicker,AAPL,AAPL\nday,,",
        "day,wind,temp\n20d,14n,14n",
        "# day,wind,temp\n# UTC,km/h,°F",
        "Site,Hill,Top\n\nday,wind,temp",
    ] {
        assert_eq!(formula(&format!("{header}\n{rows}")), "temp ~ day, wind", "{header}");
    }
    assert_eq!(formula("t,A,,B,\n,mean,sd,mean,sd\n1,2,0.1,3,0.1\n2,4,0.2,5,0.3\n"), "B mean ~ t, A mean");
    assert_eq!(formula("Instrument,ABC\ndays,counts\n1,2\n2,3\n"), "counts ~ days");
    assert_eq!(formula("star,b\n1,12 mag\n2,14 mag\n"), "b ~ star");
    assert_eq!(formula("Site,Hill\nt,h\n1,2\n2,3\n"), "h ~ t");
    assert_eq!(formula("depth,temp\n0,5.5,ok\n1,4.5,ok\n"), "temp ~ depth");
    let gslib = "Wells, 1998 survey\n3 1 1\nEast (m)\nNorth\nPorosity, %\n 1.0 2.0 14.5\n 2.0 5.0 -999\n 3.0 4.0 12.5\n 4.0 1.0 13\n";
    assert_eq!(formula(gslib), "Porosity, % ~ East (m), North");
    assert!(read(gslib).unwrap().notes.concat().contains("on line 7"));
}

#[test]
fn remarks_beside_the_table_are_no_columns() {
    let text = "x,level,,,\n1,2.5,,mean,3.1\n2,3.5,,sd,0.4\n3,3,,,\n4,2,,,\n5,4,,,\n6,1,,,\n";
    assert_eq!((formula(text), read(text).unwrap().data.len()), ("level ~ x".into(), 6));
}
