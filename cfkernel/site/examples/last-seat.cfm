seats = 1;

function book() {
    if (seats > 0) {
        sleep(100);
        seats--;
    }
}

thread name="aina" { book(); }
thread name="ben" { book(); }

thread action="join" name="aina,ben";
writeOutput("Seats left: #seats#");
