<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<dataset>
<pair id="H29-1-A" label="Y">
<t1>
Article 2
(1) A person not of full age (a "junior") may cancel a contract made without the countersignature of a guardian; provided, however, that this does not apply to a contract for food, schooling or passage by ferry.
(2) The right to cancel lapses six months after the junior comes of full age.
</t1>
<t2>
A junior may cancel a contract for a bicycle that was made without the countersignature of a guardian.
</t2>
</pair>
<pair id="H29-1-I" label="N">
<t1>
Article 2
(1) A person not of full age (a "junior") may cancel a contract made without the countersignature of a guardian; provided, however, that this does not apply to a contract for food, schooling or passage by ferry.
(2) The right to cancel lapses six months after the junior comes of full age.
</t1>
<t2>
A junior may cancel a contract for passage by ferry if no guardian countersigned it.
</t2>
</pair>
<pair id="H29-1-U" label="N">
<t1>
Article 2
(1) A person not of full age (a "junior") may cancel a contract made without the countersignature of a guardian; provided, however, that this does not apply to a contract for food, schooling or passage by ferry.
(2) The right to cancel lapses six months after the junior comes of full age.
Article 3
A junior who showed a forged certificate of age to the other party may not cancel under the preceding Article.
</t1>
<t2>
A, a junior, bought a violin from B without a guardian's countersignature after showing B a forged certificate of age. A may cancel the purchase.
</t2>
</pair>
<pair id="H29-2-A" label="N">
<t1>
Article 4
(1) If nothing has been heard of a person for ninety days, the district court may appoint a caretaker of that person's estate at the request of a spouse or a creditor.
(2) A caretaker may sell perishable goods, but needs leave of the court to sell land.
</t1>
<t2>
A caretaker of an estate may sell land without leave of the court.
</t2>
</pair>
<pair id="H29-2-I" label="Y">
<t1>
Article 5
(1) A person aboard a vessel that sinks is taken to have died on the day of the sinking if not found within two years.
(2) If that person returns, the heirs must hand back what remains of the estate, but need not account for what they have consumed.
</t1>
<t2>
Relatives who inherited from a shipwrecked sailor do not have to repay money already spent when the sailor turns up alive.
</t2>
</pair>
<pair id="H29-2-U" label="Y">
<t1>
Article 7
(1) A written offer stays open for twelve days and may not be withdrawn during that time, unless the offer reserves the right to withdraw.
(2) A spoken offer lapses at sunset on the day it is made.
</t1>
<t2>
A spoken offer lapses at sunset on the day on which it is made.
</t2>
</pair>
<pair id="H29-3-A" label="N">
<t1>
Article 7
(1) A written offer stays open for twelve days and may not be withdrawn during that time, unless the offer reserves the right to withdraw.
(2) A spoken offer lapses at sunset on the day it is made.
</t1>
<t2>
A sent B a letter proposing to sell a horse, and said nothing about taking the proposal back. A may take it back three days later.
</t2>
</pair>
<pair id="H29-3-I" label="Y">
<t1>
Article 9
The following dealings are void unless made by a deed signed before two witnesses:
(i) a sale of land;
(ii) a guarantee of another person's debt; and
(iii) a lease for longer than seven years.
</t1>
<t2>
A guarantee of another person's debt is void unless it is made by a deed signed before two witnesses.
</t2>
</pair>
<pair id="H29-3-U" label="N">
<t1>
Article 9
The following dealings are void unless made by a deed signed before two witnesses:
(i) a sale of land;
(ii) a guarantee of another person's debt; and
(iii) a lease for longer than seven years.
Article 10
A person who gains by a deed, or the spouse of that person, does not count as a witness under the preceding Article.
</t1>
<t2>
A sold land to B by a deed signed before only C and B's wife. The sale is valid.
</t2>
</pair>
<pair id="H29-4-A" label="N">
<t1>
Article 11
(1) A party led into a contract by the deceit of the other party may cancel it within one year of discovering the truth.
(2) Praise of goods in general terms is not deceit.
</t1>
<t2>
A buyer may return a carpet as fraudulently sold merely because the seller called it wonderful.
</t2>
</pair>
<pair id="H29-4-I" label="Y">
<t1>
Article 11
(1) A party led into a contract by the deceit of the other party may cancel it within one year of discovering the truth.
(2) Praise of goods in general terms is not deceit.
Article 12
Cancellation for deceit does not affect a later buyer who paid value without knowing of the deceit.
</t1>
<t2>
A was led by B's deceit to sell a clock to B, who resold it to C. C paid value and knew nothing. A may cancel the contract within a year of discovering the truth, but this does not affect C.
</t2>
</pair>
<pair id="H29-4-U" label="Y">
<t1>
Article 13
A contract obtained by a threat is void, whoever made the threat. Goods handed over under it may be recovered even from a later buyer who knew nothing of the threat.
</t1>
<t2>
Someone who was frightened into selling a painting can get it back from an innocent purchaser.
</t2>
</pair>
<pair id="H29-5-A" label="N">
<t1>
Article 16
(1) A contract made in the name of another without a mandate binds that other only if adopted within thirty days.
(2) Failing adoption, the pretended agent must make good the loss of the other party, unless that party knew that there was no mandate.
</t1>
<t2>
A pretended agent must make good the loss of the other party even if that party knew that there was no mandate.
</t2>
</pair>
<pair id="H29-5-I" label="Y">
<t1>
Article 18
A claim for money lapses four years after it falls due; provided, however, that a claim for wages lapses after eight years.
</t1>
<t2>
A claim for wages lapses eight years after it falls due.
</t2>
</pair>
<pair id="H29-5-U" label="N">
<t1>
Article 18
A claim for money lapses four years after it falls due; provided, however, that a claim for wages lapses after eight years.
Article 19
The period in the preceding Article starts afresh when the debtor pays any part of the debt or admits it in writing. A demand by the creditor has no such effect.
</t1>
<t2>
A's claim for the price of a cart fell due five years ago. B has neither paid nor admitted anything, but A made a demand two years ago. The claim has not lapsed.
</t2>
</pair>
<pair id="H29-6-A" label="Y">
<t1>
Article 25
(1) A finder of lost goods must report them to the parish clerk within ten days.
(2) A finder who has so reported becomes the owner if nobody claims the goods within one year, and is due a reward of one tenth of their value if the owner claims them.
</t1>
<t2>
A finder who reported lost goods to the parish clerk within ten days is due one tenth of their value if the owner claims them.
</t2>
</pair>
<pair id="H29-6-I" label="N">
<t1>
Article 27
The keeper of a swarm of bees remains its owner while pursuing it and may enter the land of another to do so, paying for any damage. Once pursuit is given up, the swarm belongs to the owner of the land where it settles.
</t1>
<t2>
The keeper of a swarm of bees remains its owner after giving up the pursuit.
</t2>
</pair>
<pair id="H29-6-U" label="Y">
<t1>
Article 28
A person who buys goods in daylight at a chartered market becomes their owner even if the seller was not; provided, however, that the former owner of stolen livestock may reclaim it within sixty days.
</t1>
<t2>
A bought a lamp from B at noon at a chartered market. A is the owner although the lamp belonged to C.
</t2>
</pair>
<pair id="H29-7-A" label="N">
<t1>
Article 30
If the same land is sold to two buyers, the buyer first entered in the land book is the owner, unless that buyer knew of an earlier sale at the time of buying.
</t1>
<t2>
A sold a field to B and then to C, who knew of the earlier sale when buying. If C is entered in the land book first, C is the owner.
</t2>
</pair>
<pair id="H29-7-I" label="N">
<t1>
Article 31
(1) A person who openly occupies the land of another for fifteen years without permission becomes its owner.
(2) The preceding paragraph does not apply to the foreshore or to common pasture.
</t1>
<t2>
A person who openly occupies common pasture for fifteen years without permission becomes its owner.
</t2>
</pair>
<pair id="H29-7-U" label="Y">
<t1>
Article 32
(1) Fruit that falls from a tree belongs to the owner of the land on which it falls.
(2) An owner of land may cut branches that overhang the boundary after giving the neighbour twenty days' notice.
</t1>
<t2>
Apples that drop from A's orchard into the garden owned by B next door are B's property.
</t2>
</pair>
<pair id="H29-8-A" label="Y">
<t1>
Article 34
(1) The owner of land with no access to a public road may cross neighbouring land by the least harmful route, on paying a yearly fee.
(2) No such right arises if the land can be reached by a navigable canal.
</t1>
<t2>
The owner of land that can be reached by a navigable canal has no way of need across neighbouring land.
</t2>
</pair>
<pair id="H29-8-I" label="N">
<t1>
Article 35
An upstream owner may draw water from a stream for household use without limit, but may not draw more than one third of the flow for irrigation or for a mill.
Article 35-2
While the parish has declared a drought, no water may be drawn under the preceding Article except for household use.
</t1>
<t2>
An upstream owner may draw a quarter of the flow of a stream for a mill even during a declared drought.
</t2>
</pair>
<pair id="H29-8-U" label="N">
<t1>
Article 36
Any co-owner may order urgent repairs alone. Letting the shared thing needs the holders of more than half of the shares, and selling it needs all of them.
</t1>
<t2>
A, B and C own a boat in equal parts. A and B may sell the boat against the wishes of C.
</t2>
</pair>
<pair id="H29-9-A" label="Y">
<t1>
Article 38
(1) A repairer may retain the thing repaired until the bill for that repair is paid, but not for earlier bills.
(2) A wheelchair or other medical aid may never be retained.
</t1>
<t2>
A repairer may not retain the thing repaired on account of earlier bills.
</t2>
</pair>
<pair id="H29-9-I" label="N">
<t1>
Article 39
(1) A pawn takes effect when the thing is handed to the creditor, and ends if the creditor willingly returns it.
(2) The creditor may not use the pawned thing, and must keep it as a prudent owner would.
</t1>
<t2>
A creditor who holds a watch as security for a loan is free to wear it.
</t2>
</pair>
<pair id="H29-9-U" label="N">
<t1>
Article 42
A debtor who pays late owes interest at six percent a year from the due date. Interest does not itself bear interest, whatever the parties agree.
</t1>
<t2>
Interest bears interest if the parties so agree.
</t2>
</pair>
<pair id="H29-10-A" label="Y">
<t1>
Article 43
A debtor is not liable for delay while a storm closes the harbour; provided, however, that this does not apply if the debtor was already late when the harbour closed.
</t1>
<t2>
A, until then on schedule, could not deliver goods to the buyer because a gale shut the port. A owes no compensation for the days lost.
</t2>
</pair>
<pair id="H29-10-I" label="Y">
<t1>
Article 45
(1) A guarantor need not pay until the creditor has sued the debtor and failed to collect.
(2) A guarantor is released if the creditor gives the debtor more time without the guarantor's consent.
</t1>
<t2>
A guarantor is released when the creditor gives the debtor more time without the consent of the guarantor.
</t2>
</pair>
<pair id="H29-10-U" label="N">
<t1>
Article 46
The risk of accidental loss of goods sold passes to the buyer on delivery or, if the goods go by ship, when they are unloaded on the quay.
</t1>
<t2>
A sold flour to B and sent it by sea. It was ruined by accident halfway across. B bears the loss.
</t2>
</pair>
<pair id="H29-11-A" label="N">
<t1>
Article 47
(1) A buyer who finds a hidden defect may return the goods or reduce the price, by notice to the seller within sixty days of delivery.
(2) The time limit does not protect a seller who knew of the defect.
Article 48
The preceding Article does not apply to goods sold at public auction.
</t1>
<t2>
A buyer who finds a hidden defect in goods bought at public auction may return them by notice within sixty days.
</t2>
</pair>
<pair id="H29-11-I" label="Y">
<t1>
Article 50
(1) The landlord must keep the roof, walls and pipes of a dwelling in repair. The tenant must sweep the chimney and replace broken glass.
(2) If the landlord fails to repair within fourteen days of notice, the tenant may have the work done and deduct the cost from the rent.
</t1>
<t2>
If the landlord has not mended a leaking roof fourteen days after notice, the tenant may have it mended and deduct the cost from the rent.
</t2>
</pair>
<pair id="H29-11-U" label="N">
<t1>
Article 52
Even if the lease has ended, no tenant may be evicted from a dwelling in December, January or February; provided, however, that this does not apply to a tenant who endangers the neighbours.
</t1>
<t2>
A landlord may turn a harmless occupant out of a flat on New Year's Day if the term of the rental is over.
</t2>
</pair>
<pair id="H29-12-A" label="Y">
<t1>
Article 54
An innkeeper is liable for the theft of a guest's luggage, whatever a posted sign may say; provided, however, that the innkeeper is liable for money and jewels only if they were placed in the safe.
</t1>
<t2>
A hotel must pay for a suitcase stolen from a visitor's room although a notice in the lobby disclaims all responsibility.
</t2>
</pair>
<pair id="H29-12-I" label="Y">
<t1>
Article 54
An innkeeper is liable for the theft of a guest's luggage, whatever a posted sign may say; provided, however, that the innkeeper is liable for money and jewels only if they were placed in the safe.
Article 55
The preceding Article applies mutatis mutandis to a ferry operator on an overnight crossing.
</t1>
<t2>
A ferry operator is liable for the theft of a passenger's luggage on an overnight crossing.
</t2>
</pair>
<pair id="H29-12-U" label="N">
<t1>
Article 57
The keeper of an animal is liable for the harm it does even without carelessness, unless the victim provoked the animal or was trespassing.
</t1>
<t2>
A teased B's dog with a stick until it bit A. B, who was not careless, must pay compensation to A.
</t2>
</pair>
</dataset>
