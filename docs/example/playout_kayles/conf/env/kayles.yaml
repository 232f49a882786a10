name: kayles
pins: 12
