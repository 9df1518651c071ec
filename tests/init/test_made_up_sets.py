"""Two invented businesses. Each is drafted from some months, and must then take the next with no edits."""

import csv
import random
from collections import Counter
from decimal import Decimal


def save(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def tea_shop_month(folder, month, totals):
    """One flat German file: decimal commas, postage on every line, guests, returns, and rows counted from 1."""
    rng, rows = random.Random(month), []
    for order in range(month * 1000, month * 1000 + 150):
        customer, postage = rng.randrange(-8, 40), Decimal(rng.choice(["0", "3.90", "5.50"]))
        day = f"{rng.randint(1, 28):02}.{month:02}.2025"
        totals["postage"] += postage
        for article in {*rng.sample(range(2, 25), rng.randint(1, 3)), *((0, 1) if order % 3 == 0 else ())}:
            quantity, price = rng.choice([1, 1, 2, 3, 3, -1]), Decimal(250 + 35 * article) / 100
            totals.update(lines=1, amount=quantity * price)
            rows.append(
                {
                    "Row": len(rows) + 1,
                    "Bestellung Nr.": order,
                    "Datum": day,
                    "Kundennr": f"{customer:05}" if customer > 0 else "",
                    "Firma": f"Café {customer}" if customer > 0 else "",
                    "Artikelnr": f"T-{article}",
                    "Bezeichnung": f"Tee; Sorte {article}",
                    "Warengruppe": ["Grün", "Schwarz", "Kräuter"][article % 3],
                    "Menge": quantity,
                    "Einzelpreis": f"{price:.2f}".replace(".", ","),
                    "Versandkosten": f"{postage:.2f}".replace(".", ","),
                }
            )
    save(folder / f"Verkauf 2025-{month:02}.csv", rows, delimiter=";")


def test_a_flat_monthly_export(init, tmp_path):
    totals = Counter()
    for month in (1, 2):
        tea_shop_month(tmp_path / "exports", month, totals)
    shop = init(*sorted((tmp_path / "exports").iterdir()))
    assert shop.sources["verkauf"]["path"] == "../exports/Verkauf*.csv"
    assert {name: each["attributes"] for name, each in shop.dimensions.items()} == {
        "kunden": ["firma"],
        "artikel": ["bezeichnung", "warengruppe"],
    }
    tea_shop_month(tmp_path / "exports", 3, totals)
    shop.run()
    assert shop.one("select count(*), sum(amount) from core.verkauf") == (totals["lines"], totals["amount"])
    assert shop.one("select count(*), sum(versandkosten) from core.bestellungs") == (450, totals["postage"])
    assert shop.one("select min(kundennr), count(*) from starter.segments") == ("00001", 39)
    assert shop.one("select max(confidence) from starter.rules where antecedent = ['Tee; Sorte 0']") > 0.7


def clinic_month(folder, month, totals):
    """A database dump in a folder a month. Every key is `id`, and three tables have the same columns."""
    rng, folder = random.Random(month), folder / f"2025-{month:02}"
    for name, count in {"doctors": 5, "treatments": 12, "rooms": 4}.items():
        save(folder / f"{name}.csv", [{"id": id, "name": f"{name} {id}"} for id in range(1, count + 1)])
    patients = [{"id": id, "born_on": f"19{40 + id}-05-06", "weight": 60 + id + month} for id in range(1, 30 + month)]
    save(folder / "patients.csv", patients)
    appointments, given = [], []
    for id in range(month * 100, month * 100 + 100):
        fee = rng.choice([20, 35]) + (Decimal("0.5") if month > 2 else 0)
        totals["fee"] += fee
        appointments.append(
            {
                "id": id,
                "patient_id": rng.choice(patients)["id"],
                "doctor_id": rng.randint(1, 5),
                "referring_doctor_id": rng.choice(["", 1, 2]),
                "room_id": rng.randint(1, 4),
                "starts_at": f"2025-{month:02}-{rng.randint(1, 28):02} 09:30:00",
                "fee": fee,
                "status": "cancelled" if id % 10 == 0 else "done",
            }
        )
        for treatment in rng.sample(range(1, 13), rng.randint(1, 3)):
            minutes = rng.randint(1, 12)
            totals.update(lines=1, minutes=minutes)
            given.append({"appointment_id": id, "treatment_id": treatment, "duration": minutes, "status": "ok"})
    save(folder / "appointments.csv", appointments)
    save(folder / "appointment_treatments.csv", given)


def test_a_normalized_dump_in_dated_folders(init, tmp_path):
    totals = Counter()
    for month in (1, 2):
        clinic_month(tmp_path / "dumps", month, totals)
    clinic = init("dumps")
    assert set(clinic.dimensions) == {"doctor", "patient", "room", "treatment"}
    assert set(clinic.facts["appointments"]["dimensions"]) == {"patient", "doctor", "referring_doctor", "room"}
    assert clinic.models["rules"]["where"] == "coalesce(appointment_status, '') not in ('cancelled')"
    clinic_month(tmp_path / "dumps", 3, totals)
    clinic.run()
    assert clinic.one("select count(*), sum(fee) from core.appointments") == (300, totals["fee"])
    assert clinic.one(
        "select count(date), sum(duration), count(distinct treatment_name) from core.appointment_treatments"
    ) == (totals["lines"], totals["minutes"], 12)
    assert clinic.one("select weight from core.dim_patient where id = 1") == 64
    assert clinic.one("select count(distinct cluster) from starter.segments") == 4
