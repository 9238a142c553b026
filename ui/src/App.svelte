<h1>Belay</h1>
