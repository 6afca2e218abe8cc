order = { total: 30, guests: 0 };

thread name="bill" {
    thread.share = order.total / order.guests;
}

thread action="join" name="bill";
writeOutput("Thank you for your order.");
