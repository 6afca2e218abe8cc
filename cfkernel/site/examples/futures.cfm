function price(amount, delay) {
    sleep(delay);
    return amount;
}

flight = runAsync(() => price(420, 300));
hotel = runAsync(() => price(180, 500));
taxi = runAsync(() => price(25, 200));

total = flight.get() + hotel.get() + taxi.get();
writeOutput("Total: #total#");
