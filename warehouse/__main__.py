from warehouse.cli import program

program()
