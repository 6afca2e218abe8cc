%%cfsql
CREATE TABLE jar (coins int);
INSERT INTO jar VALUES (100);

%%cfml
function addTen() {
    transaction {
        var jar = queryExecute(
            "SELECT coins FROM jar");
        queryExecute(
            "UPDATE jar SET coins = ?",
            [{ value: jar.coins + 10,
               cfsqltype: "integer" }]);
    }
}

thread name="aina" { addTen(); }
thread name="ben" { addTen(); }

thread action="join" name="aina,ben";
jar = queryExecute("SELECT coins FROM jar");
writeOutput("Coins: #jar.coins#");
